/* SPDX-License-Identifier: MIT */
/* What marks an ELF file as a PTO image. */
#ifndef LIBPTO_PROGRAM_IMAGE_H
#define LIBPTO_PROGRAM_IMAGE_H

#include "isa/arch.h"

#define IMAGE_MACHINE     233
#define IMAGE_ABI_VERSION 0 /* of this format, in e_ident */
#define IMAGE_NOTE_NAME   "PTO"
#define IMAGE_NOTE_TYPE   1
#define IMAGE_ALIGNMENT   4 /* of the note, and of the code, whose PC-relative loads count words */

/* The section of the program's origins. Release 0.1.0 skips it, as any that is not loaded. */
#define IMAGE_ORIGINS_NAME ".pto.origins"
#define IMAGE_ORIGINS_TYPE 0x80505401 /* in the range that ELF leaves to applications */

/* The note's descriptor: JSON with sorted keys and no spaces, and no terminator. */
#define IMAGE_IDENTITY                                         \
    "{\"encoding_abi\":\"" ISA_ENCODING_ABI                    \
    "\",\"encoding_projection_sha256\":\"" ISA_ENCODING_DIGEST \
    "\",\"release\":\"" ISA_RELEASE_NAME "\"}"

#endif
