/* SPDX-License-Identifier: MIT */
/* A perceptron with one hidden layer. All its arithmetic is done on the device. */
#ifndef EXAMPLES_FASHION_MNIST_NETWORK_H
#define EXAMPLES_FASHION_MNIST_NETWORK_H

#include "../example.h"
#include "dataset.h"

enum {
    BATCH = 128,
    HIDDEN = 128
};

/* The device's memory. The host writes `input` and `target`, and reads `chance`. */
struct tensors {
    struct weights {
        float first[PIXELS][HIDDEN], first_bias[HIDDEN];
        float second[HIDDEN][CLASSES], second_bias[CLASSES];
    } weights, change;
    float input[BATCH][PIXELS], hidden[BATCH][HIDDEN], chance[BATCH][CLASSES];
    float target[BATCH][CLASSES];
    float output_error[BATCH][CLASSES], hidden_error[BATCH][HIDDEN];
    float transposed[PIXELS * BATCH], ones[BATCH];
};

struct network {
    struct example example;
    struct tensors *tensors;
    struct pto_kernels *kernels;
    struct pto_program *gate;
};

/* The weights start as zeros. */
struct network network_new(void);
void network_free(struct network *network);

/* From `input` to `chance`. */
void network_predict(const struct network *network);

/* After a prediction: one step of gradient descent on the cross-entropy with `target`. */
void network_learn(const struct network *network, float rate);

#endif
