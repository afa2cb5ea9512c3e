/* SPDX-License-Identifier: MIT */
/* Trains the network on Fashion-MNIST, and measures it on the test images. */
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "network.h"

#define FIRST_RATE 0.25f /* falls evenly to zero */

static const char usage[] =
    "Usage: fashion-mnist [--epochs N] [--images N] [--data FOLDER]\n"
    "Trains a small network on the device that PTO_DEVICE names.\n"
    "  --epochs N     Pass over the training images N times (default 5)\n"
    "  --images N     Use only the first N training and test images\n"
    "  --data FOLDER  Where the four .gz files are (default /usr/share/datasets/fashion-mnist)\n";

struct options {
    size_t epochs, images;
    const char *folder;
};

/* drand48() has the same sequence everywhere, so every run gives the same weights. */
static void randomize(void *weights, size_t inputs, size_t outputs)
{
    double range = sqrt(6.0 / (double)inputs);

    for (size_t i = 0; i < inputs * outputs; i++)
        ((float *)weights)[i] = (float)((2 * drand48() - 1) * range);
}

static void show_image(struct tensors *tensors, size_t row, const struct dataset *dataset,
                       size_t index)
{
    static float brightness[UINT8_MAX + 1];

    if (!brightness[UINT8_MAX])
        for (int i = 0; i <= UINT8_MAX; i++)
            brightness[i] = (float)i / UINT8_MAX - 0.25f;
    for (int i = 0; i < PIXELS; i++)
        tensors->input[row][i] = brightness[dataset->image[index][i]];
    memset(tensors->target[row], 0, sizeof(tensors->target[row]));
    tensors->target[row][dataset->label[index]] = 1;
}

static size_t count_correct(const struct tensors *tensors, size_t rows)
{
    size_t correct = 0;

    for (size_t row = 0; row < rows; row++) {
        int best = 0;

        for (int i = 1; i < CLASSES; i++)
            if (tensors->chance[row][i] > tensors->chance[row][best])
                best = i;
        correct += tensors->target[row][best] == 1;
    }
    return correct;
}

static void train(const struct network *network, const struct dataset *dataset, size_t epochs)
{
    size_t steps = (dataset->count + BATCH - 1) / BATCH;
    bool on_terminal = isatty(STDOUT_FILENO);

    for (size_t epoch = 0; epoch < epochs; epoch++) {
        for (size_t step = 1, correct = 0; step <= steps; step++) {
            for (size_t row = 0; row < BATCH; row++)
                show_image(network->tensors, row, dataset, lrand48() % dataset->count);
            network_predict(network);
            correct += count_correct(network->tensors, BATCH);
            network_learn(network, FIRST_RATE * (1 - (float)(epoch * steps + step - 1) /
                                                         (float)(epochs * steps)));
            if (step % (on_terminal ? 10 : 100) && step != steps)
                continue;
            printf("epoch %zu of %zu, batch %zu of %zu: %.1f%% right%c", epoch + 1, epochs, step,
                   steps, 100.0 * (double)correct / (double)(step * BATCH),
                   on_terminal && step != steps ? '\r' : '\n');
            fflush(stdout);
        }
    }
}

static size_t test(const struct network *network, const struct dataset *dataset)
{
    size_t correct = 0;

    for (size_t first = 0; first < dataset->count; first += BATCH) {
        size_t rows = dataset->count - first < BATCH ? dataset->count - first : BATCH;

        for (size_t row = 0; row < rows; row++)
            show_image(network->tensors, row, dataset, first + row);
        network_predict(network);
        correct += count_correct(network->tensors, rows);
    }
    return correct;
}

static size_t parse_count(const char *text)
{
    char *end;
    long count = strtol(text, &end, 10);

    if (*end || count < 1 || count > INT32_MAX)
        errx(2, "'%s' is not a count from 1 up", text);
    return count;
}

static struct options parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"epochs", required_argument, NULL, 'e'},
        {"images", required_argument, NULL, 'i'},
        {"data", required_argument, NULL, 'd'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct options options = {5, SIZE_MAX, "/usr/share/datasets/fashion-mnist"};
    int option;

    while ((option = getopt_long(argc, argv, "h", known, NULL)) != -1 || optind < argc) {
        if (option == 'e') {
            options.epochs = parse_count(optarg);
        } else if (option == 'i') {
            options.images = parse_count(optarg);
        } else if (option == 'd') {
            options.folder = optarg;
        } else {
            fputs(usage, option == 'h' ? stdout : stderr);
            exit(option == 'h' ? 0 : 2);
        }
    }
    return options;
}

int main(int argc, char **argv)
{
    struct options options = parse_options(argc, argv);
    struct dataset training = dataset_read(options.folder, "train", options.images);
    struct dataset testing = dataset_read(options.folder, "t10k", options.images);
    struct network network = network_new();
    struct weights *weights = &network.tensors->weights;

    printf("training on %s\n", pto_device_get_info(network.example.device)->name);
    srand48(1);
    randomize(weights->first, PIXELS, HIDDEN);
    randomize(weights->second, HIDDEN, CLASSES);
    train(&network, &training, options.epochs);
    printf("test accuracy: %.2f%% of %zu images; CRC-32 of the weights: %08lx\n",
           100.0 * (double)test(&network, &testing) / (double)testing.count, testing.count,
           crc32(0, (const void *)weights, sizeof(*weights)));
    network_free(&network);
    dataset_free(&training);
    dataset_free(&testing);
}
