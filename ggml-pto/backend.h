/* SPDX-License-Identifier: MIT */
/* What ggml calls a back end is one stream of a device, with its copies and events. */
#ifndef GGML_PTO_BACKEND_H
#define GGML_PTO_BACKEND_H

#include "device.h"

ggml_backend_t backend_new(ggml_backend_dev_t dev, const char *params);

ggml_backend_event_t event_new(ggml_backend_dev_t dev);
void event_free(ggml_backend_dev_t dev, ggml_backend_event_t event);
void event_synchronize(ggml_backend_dev_t dev, ggml_backend_event_t event);

#endif
