/* SPDX-License-Identifier: MIT */
#ifndef TESTS_COUNT_H
#define TESTS_COUNT_H

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#endif
