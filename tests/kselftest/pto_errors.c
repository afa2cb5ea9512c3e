// SPDX-License-Identifier: GPL-2.0-only
/* Each class of PCI Express error, injected by QEMU while jobs run, and a slow answer. */

#include <glob.h>
#include <linux/netlink.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/socket.h>

#include "uapi/pto_coredump.h"

#include "lib/fixture.h"

#define NEEDS_AER	"needs QEMU's monitor, root, a card with AER, and a kernel that owns AER"

#define CORRECTABLE	"BAD_TLP"
#define NON_FATAL	"POISON_TLP"
#define FATAL		"MALF_TLP"

#define ROUNDS		1000

static long usual_recovery_ms, usual_doze_ms;

/* A thread that runs jobs on another file, and replaces its context when one fails. */
struct load {
	struct client client;
	pthread_t thread;
	atomic_bool stop;
	atomic_long done, failed;
};

static void *run_load(void *data)
{
	struct load *load = data;
	struct client *client = &load->client;
	struct drm_pto_ctx_create fresh = {};

	while (!load->stop) {
		int64_t job;

		client->data[0] = 0;
		job = submit(client, INCREMENT, WORD(0), ROUNDS);
		if (job > 0 && outcome(client, job) == DRM_PTO_JOB_DONE) {
			must(client->data[0] == ROUNDS);
			load->done++;
			continue;
		}

		load->failed++;
		CALL(client->fd, CTX_DESTROY, ctx_op, .ctx = client->ctx);
		if (!call(client->fd, DRM_IOCTL_PTO_CTX_CREATE, &fresh))
			client->ctx = fresh.ctx;
	}
	return NULL;
}

static bool load_advances(struct load *load)
{
	long done = load->done;

	return eventually(load->done > done + 2);
}

static void load_start(struct load *load)
{
	*load = (struct load){ .client = client_open(0) };
	load->client = sibling_with(&load->client, 0);
	must(!pthread_create(&load->thread, NULL, run_load, load));
	must(load_advances(load));
}

/* Says whether jobs were still getting through. */
static bool load_finish(struct load *load)
{
	bool advances = load_advances(load);

	load->stop = true;
	pthread_join(load->thread, NULL);
	return advances;
}

/* Also undoes what the test before has set. */
static bool can_inject(void)
{
	glob_t found;

	if (!have_monitor() || !become_root() || access(card_sysfs("aer_dev_fatal"), F_OK) ||
	    glob("/sys/bus/pci_express/drivers/aer/*:pcie*", 0, NULL, &found))
		return false;

	globfree(&found);
	drop_core_dumps();
	set_doze_delay(usual_doze_ms);
	return set_parameter("recovery_timeout_ms", usual_recovery_ms);
}

/* By the root port, since the kernel does not read the card after a fatal error. */
static long errors_counted(void)
{
	return atol(read_text(card_sysfs("../aer_rootport_total_err_cor"))) +
	       atol(read_text(card_sysfs("../aer_rootport_total_err_nonfatal"))) +
	       atol(read_text(card_sysfs("../aer_rootport_total_err_fatal")));
}

/* Returns once the kernel has heard of the error. */
static bool inject_error(const char *name)
{
	long before = errors_counted();

	return monitor("human-monitor-command",
		       path_of("\"command-line\": \"pcie_aer_inject_error pto0 %s\"", name)) &&
	       eventually(errors_counted() > before);
}

/* The kernel has done with an error once it lets the card doze. */
static bool recovery_ends(void)
{
	bool ended = set_doze_delay(1) && card_dozes();

	return set_doze_delay(usual_doze_ms) && ended;
}

static int listen_to_uevents(void)
{
	struct sockaddr_nl kernel = { .nl_family = AF_NETLINK, .nl_groups = 1 };
	int fd = socket(AF_NETLINK, SOCK_DGRAM, NETLINK_KOBJECT_UEVENT);

	must(fd >= 0 && !bind(fd, (struct sockaddr *)&kernel, sizeof(kernel)));
	return fd;
}

static bool wedged_event_comes(int uevents, const char *node, int64_t timeout)
{
	static const char wedged[] = "WEDGED=rebind,bus-reset";
	char event[4096];

	while (readable(uevents, timeout)) {
		ssize_t size = recv(uevents, event, sizeof(event) - 1, 0);

		must(size > 0);
		if (memmem(event, size, wedged, sizeof(wedged)))
			return strstr(event, node + strlen("/dev"));
	}
	return false;
}

static bool new_context_works(const struct client *client)
{
	struct client fresh = sibling_with(client, 0);

	return works(&fresh);
}

TEST_F(pto, correctable_errors_lose_nothing)
{
	struct client *a = &self->a;
	struct load load;
	int64_t job;

	REQUIRE(can_inject(), return, NEEDS_AER);

	mark_bank(a, 100);
	job = gate_shut(a);
	load_start(&load);
	for (int i = 0; i < 3; i++) {
		ASSERT_TRUE(inject_error(CORRECTABLE));
		ASSERT_TRUE(load_advances(&load));
		/* The kernel counts an error before it clears it. */
		usleep(100 * 1000);
	}
	EXPECT_TRUE(load_finish(&load));
	EXPECT_EQ(0, load.failed);
	gate_open(a);
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(a, job));
	EXPECT_TRUE(bank_has(a, 100));
	EXPECT_EQ(a->info.resets, reset_count(a->fd));
}

TEST_F(pto, non_fatal_error_fails_only_the_running_jobs)
{
	struct client *a = &self->a, idle = sibling(a, 0, 0), parked = sibling(a, 0, 0);
	int64_t running, behind;
	struct load load;

	REQUIRE(can_inject(), return, NEEDS_AER);

	mark_bank(&idle, 100);
	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(&parked, TRAP, WORD(100), 7));
	running = gate_shut(a);
	behind = submit(a, STORE, WORD(102), 1);
	load_start(&load);

	ASSERT_TRUE(inject_error(NON_FATAL));
	EXPECT_EQ(DRM_PTO_JOB_FAILED, outcome(a, running));
	EXPECT_EQ(-EIO, fence_status(job_export(a, running)));
	EXPECT_EQ(DRM_PTO_JOB_CANCELLED, outcome(a, behind));
	EXPECT_EQ(0, a->data[102]);
	EXPECT_EQ(DRM_PTO_LOSS_DEVICE_ERROR, ctx_info(a).loss);

	EXPECT_TRUE(load_finish(&load));
	EXPECT_TRUE(bank_has(&idle, 100));
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(&parked, resume(&parked, 1, NO_ARRAY)));
	EXPECT_EQ(7, a->data[101]);
	EXPECT_EQ(a->info.resets, reset_count(a->fd));
	EXPECT_TRUE(recovery_ends());
}

/* Twice, since the first reset clears the bits that let the card report errors. */
TEST_F(pto, fatal_error_ends_jobs_and_new_contexts_work)
{
	int uevents = listen_to_uevents();
	struct client *a = &self->a;

	REQUIRE(can_inject(), return, NEEDS_AER);

	for (int round = 1; round <= 2; round++) {
		struct client busy = sibling(a, 0, 0), idle = sibling(a, 0, 0);
		int64_t running = gate_shut(&busy), behind = submit(&busy, EMPTY, 0, 0);
		struct pto_dump_header *dump;
		struct load load;
		size_t size;

		load_start(&load);
		ASSERT_TRUE(inject_error(FATAL));
		EXPECT_EQ(DRM_PTO_JOB_FAILED, outcome(&busy, running));
		EXPECT_EQ(-EIO, fence_status(job_export(&busy, running)));
		EXPECT_EQ(DRM_PTO_JOB_CANCELLED, outcome(&busy, behind));
		EXPECT_EQ(DRM_PTO_LOSS_RESET, ctx_info(&idle).loss);
		/* At once, while the link is still being reset. */
		EXPECT_TRUE(new_context_works(a));
		EXPECT_TRUE(load_finish(&load));
		EXPECT_EQ(a->info.resets + round, reset_count(a->fd));
		dump = take_core_dump(&size);
		EXPECT_EQ(PTO_DUMP_BUS_ERROR, dump->reason);
		EXPECT_TRUE(recovery_ends());
	}
	EXPECT_FALSE(wedged_event_comes(uevents, self->node, 0));
}

TEST_F(pto, fatal_error_in_d3hot)
{
	struct client *a = &self->a;

	REQUIRE(can_inject(), return, NEEDS_AER);

	ASSERT_TRUE(set_doze_delay(1) && card_dozes());
	ASSERT_TRUE(inject_error(FATAL));
	EXPECT_TRUE(eventually(ctx_info(a).loss == DRM_PTO_LOSS_RESET));
	EXPECT_TRUE(new_context_works(a));
	EXPECT_TRUE(recovery_ends());
}

/* @fault is the one to clear, for the card to answer again. */
static void expect_wedged(struct __test_metadata *_metadata, struct client *a, const char *node,
			  const char *fault)
{
	int uevents = listen_to_uevents();

	EXPECT_TRUE(inject_error(FATAL));
	EXPECT_TRUE(wedged_event_comes(uevents, node, PATIENCE));
	EXPECT_EQ(DRM_PTO_LOSS_RESET, ctx_info(a).loss);
	EXPECT_TRUE(eventually(CALL(a->fd, CTX_CREATE, ctx_create) == -EIO));
	EXPECT_EQ(0, unmap(a->fd, DATA, DATA_SIZE));
	EXPECT_FALSE(wedged_event_comes(uevents, node, 0));
	ASSERT_TRUE(inject_fault(fault, "false"));

	/* A card that answers again needs no rebinding. */
	EXPECT_TRUE(eventually(!CALL(a->fd, CTX_CREATE, ctx_create)));
	EXPECT_EQ(0, map(a->fd, a->buffer.handle, DATA, DATA_SIZE, RW));
}

TEST_F(pto, card_that_no_reset_mends_is_wedged)
{
	struct client *a = &self->a;
	struct load load;
	int64_t running;

	REQUIRE(can_inject(), return, NEEDS_AER);

	running = gate_shut(a);
	load_start(&load);
	ASSERT_TRUE(inject_fault("failed-reset", "1"));
	expect_wedged(_metadata, a, self->node, "all-ones");
	EXPECT_EQ(DRM_PTO_JOB_FAILED, outcome(a, running));
	EXPECT_TRUE(load_finish(&load));
	EXPECT_TRUE(recovery_ends());
	EXPECT_TRUE(new_context_works(a));
}

/*
 * The PCI core waits a minute for such a card, and Linux 6.12 then tells the driver nothing.
 * No job runs, so that the watchdog does not find the fault first.
 */
TEST_F(pto, card_whose_link_stays_down_is_wedged)
{
	REQUIRE(can_inject(), return, NEEDS_AER);

	ASSERT_TRUE(set_parameter("recovery_timeout_ms", 200));
	ASSERT_TRUE(inject_fault("link-down", "true"));
	expect_wedged(_metadata, &self->a, self->node, "link-down");
	EXPECT_TRUE(recovery_ends());
	EXPECT_TRUE(new_context_works(&self->a));
}

/* It takes longer than the default allows, as a card on an FPGA may. */
TEST_F(pto, card_has_answer_timeout_ms_to_answer)
{
	struct client *a = &self->a;
	int64_t job;

	REQUIRE(have_monitor(), return, NEEDS_MONITOR);

	ASSERT_TRUE(set_parameter("answer_timeout_ms", 3600 * 1000));
	ASSERT_TRUE(inject_fault("hung-core", "1"));
	job = submit(a, SPIN, 0, 0);
	ASSERT_EQ(0, cancel(a));
	EXPECT_EQ(DRM_PTO_JOB_PENDING, wait_until(a, job, now() + 2500 * MS).outcome);
	EXPECT_EQ(a->info.resets, reset_count(a->fd));

	ASSERT_TRUE(set_parameter("answer_timeout_ms", 2000));
	EXPECT_EQ(DRM_PTO_JOB_CANCELLED, outcome(a, job));
	EXPECT_EQ(a->info.resets + 1, reset_count(a->fd));
}

int main(int argc, char **argv)
{
	long usual_answer_ms = get_parameter("answer_timeout_ms");
	int status;

	usual_recovery_ms = get_parameter("recovery_timeout_ms");
	usual_doze_ms = atol(read_text(card_sysfs("power/autosuspend_delay_ms")));
	status = test_harness_run(argc, argv);
	set_parameter("answer_timeout_ms", usual_answer_ms);
	set_parameter("recovery_timeout_ms", usual_recovery_ms);
	set_doze_delay(usual_doze_ms);
	return status;
}
