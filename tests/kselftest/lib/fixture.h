/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_SELFTEST_FIXTURE_H
#define PTO_SELFTEST_FIXTURE_H

/*
 * The fixture of the raw tests: a client of the first card, as an ordinary user.
 * The parent, which is still root and has no file open, puts the machine back.
 */

#include <limits.h>

#include <kselftest_harness.h>

#include "client.h"

/* Seconds. A debug kernel under TCG is slow. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT	180

/* Tests hold a core at a gate while they do slow things, such as unplugging the card. */
#define LONG_TIMEOUT_MS		(120 * 1000)

/* A slice that no test outlasts, so that a gate keeps its core from its equals. */
#define ENDLESS_SLICE_MS	(3600 * 1000)

#define NO_ARRAY	((struct drm_pto_array){})

/* The harness's SKIP() takes the statement that leaves the test. */
#define REQUIRE(condition, leave, reason)		\
	do {						\
		if (!(condition))			\
			SKIP(leave, reason);		\
	} while (0)

#define NEEDS_ROOT	"needs root"
#define NEEDS_MONITOR	"needs QEMU's monitor in $PTO_QMP, and root"
#define NEEDS_TWO_CORES	"needs two cores"
#define NEEDS_PAUSE	"needs a card that can pause"
#define NEEDS_SLOTS	"needs more than four slots"
#define NEEDS_TWO_CARDS	"needs two cards"

/* Says whether a job now keeps its core until it ends or a higher priority comes. */
static inline bool turn_slices_off(const struct client *client)
{
	return !can_pause(client) || set_parameter("time_slice_ms", ENDLESS_SLICE_MS);
}

FIXTURE(pto)
{
	struct client a;
	char address[32];
	char node[32];
	long job_timeout_ms;
	long time_slice_ms;
	long user_memory_mb;
};

FIXTURE_SETUP(pto)
{
	/* A guest with no card is a failure, and not a reason to skip. */
	ASSERT_NE(NULL, card_address(0));
	snprintf(self->address, sizeof(self->address), "%s", card_address(0));
	snprintf(self->node, sizeof(self->node), "%s", card_node(self->address));
	self->job_timeout_ms = get_parameter("job_timeout_ms");
	self->time_slice_ms = get_parameter("time_slice_ms");
	self->user_memory_mb = get_parameter("user_memory_mb");
	set_parameter("job_timeout_ms", LONG_TIMEOUT_MS);

	become_user(NOBODY);
	self->a = client_open(0);
}

FIXTURE_TEARDOWN_PARENT(pto)
{
	if (!started_as_root())
		return;

	set_parameter("job_timeout_ms", self->job_timeout_ms);
	set_parameter("time_slice_ms", self->time_slice_ms);
	set_parameter("user_memory_mb", self->user_memory_mb);

	/* A card that comes back while its old node is open gets another number. */
	if (strcmp(card_node(self->address) ?: "", self->node)) {
		card_bind(self->address, "unbind");
		usleep(100 * 1000);
		EXPECT_TRUE(card_bind(self->address, "bind"));
	}
	drop_core_dumps();
}

#endif
