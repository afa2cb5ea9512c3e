/* SPDX-License-Identifier: MIT */
#include "tests/bench/native.h"

#include <math.h>
#include <stdlib.h>

void native_add(size_t count, const float *x, const float *y, float *restrict out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = x[i] + y[i];
}

void native_one_row(size_t side, const float *a, const float *b, float *restrict out)
{
    for (size_t i = 0; i < side; i++)
        out[i] = 0;
    for (size_t k = 0; k < side; k++)
        for (size_t i = 0; i < side; i++)
            out[i] += a[k] * b[k * side + i];
}

void native_scalar_add(size_t count, const float *x, const float *y, float *out)
{
    /* A volatile store keeps the compiler from using vectors. */
    for (size_t i = 0; i < count; i++)
        ((volatile float *)out)[i] = x[i] + y[i];
}

void native_softmax(size_t rows, size_t columns, const float *x, float *out)
{
    for (size_t row = 0; row < rows; row++, x += columns, out += columns) {
        float greatest = x[0], sum = 0;

        for (size_t i = 1; i < columns; i++)
            greatest = x[i] > greatest ? x[i] : greatest;
        for (size_t i = 0; i < columns; i++) {
            out[i] = expf(x[i] - greatest);
            sum += out[i];
        }
        for (size_t i = 0; i < columns; i++)
            out[i] /= sum;
    }
}

void native_attention(size_t tokens, size_t head_size, const float *q, const float *k,
                      const float *v, float *restrict out)
{
    float *weights = calloc(tokens, sizeof(*weights)), scale = 1 / sqrtf((float)head_size);

    if (!weights)
        abort();
    for (size_t query = 0; query < tokens; query++, q += head_size, out += head_size) {
        for (size_t key = 0; key < tokens; key++) {
            float dot = 0;

            for (size_t i = 0; i < head_size; i++)
                dot += q[i] * k[key * head_size + i];
            weights[key] = dot * scale;
        }
        native_softmax(1, tokens, weights, weights);
        for (size_t i = 0; i < head_size; i++)
            out[i] = 0;
        for (size_t key = 0; key < tokens; key++)
            for (size_t i = 0; i < head_size; i++)
                out[i] += weights[key] * v[key * head_size + i];
    }
    free(weights);
}

uint64_t native_scalar_loop(uint64_t *words, uint64_t rounds)
{
    uint64_t sum = 0;

    for (uint64_t i = 0; i != rounds; i++) {
        uint64_t word = (words[i % SCALAR_WORDS] + sum) ^ i;

        words[i % SCALAR_WORDS] = word;
        sum += word;
        if (i % 8 == 0)
            sum ^= sum >> 7;
    }
    return sum;
}
