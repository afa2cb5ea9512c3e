// SPDX-License-Identifier: GPL-2.0-only
/* The first rungs of board bring-up, which userspace cannot reach by itself. */

#include <linux/delay.h>
#include <linux/seq_buf.h>

#include "pto_control.h"
#include "pto_device.h"
#include "pto_limits.h"
#include "pto_queue.h"
#include "pto_reset.h"
#include "pto_selftest.h"

/* Each test returns NULL, or the likely cause of its failure. */

static const char *pto_selftest_registers(struct pto_device *ptodev)
{
	static const u32 patterns[] = { 0x5555aaaa, 0xaaaa5555, 0x01234567, 0 };

	/* A recovery that is under way may yet succeed. */
	guard(mutex)(&ptodev->reset_lock);
	guard(mutex)(&ptodev->hw_lock);
	if (!ptodev->away && readl(ptodev->regs + PTO_REG_ID) != PTO_HW_ID)
		return "ID is wrong: the link is down, or the BAR is not decoded";
	if (!ptodev->online)
		return "the card did not come back from a reset";

	for (int i = 0; i < ARRAY_SIZE(patterns); i++) {
		writel(patterns[i], ptodev->regs + PTO_REG_SCRATCH);
		if (readl(ptodev->regs + PTO_REG_SCRATCH) != patterns[i] ||
		    readl(ptodev->regs + PTO_REG_SCRATCH_NOT) != ~patterns[i])
			return "SCRATCH does not hold a value: a stuck bit, or writes are lost";
	}
	return NULL;
}

static u64 pto_selftest_count(struct pto_queue *queue)
{
	guard(spinlock_irq)(&queue->ptodev->lock);
	return queue->interrupts;
}

static bool pto_selftest_vector(struct pto_queue *queue)
{
	unsigned long deadline = jiffies + msecs_to_jiffies(pto_answer_timeout_ms());
	u64 before = pto_selftest_count(queue);

	writel(queue->id, queue->ptodev->regs + PTO_REG_TEST_IRQ);
	while (pto_selftest_count(queue) == before && time_before(jiffies, deadline))
		usleep_range(200, 1000);
	return pto_selftest_count(queue) != before;
}

static const char *pto_selftest_interrupt(struct pto_device *ptodev)
{
	guard(mutex)(&ptodev->hw_lock);
	for (unsigned int id = 0; id < pto_num_queues(ptodev); id++) {
		if (!ptodev->online || !pto_selftest_vector(ptodev->queues[id]))
			return "no test interrupt came: check the MSI-X table and remapping";
	}
	return NULL;
}

static const char *pto_selftest_dma(struct pto_device *ptodev)
{
	struct pto_request nop = { .opcode = PTO_HW_OP_NOP };

	if (pto_control_run(ptodev, &nop))
		return "a NOP did not go round the rings: check bus mastering and the IOMMU";
	return NULL;
}

static const struct {
	const char *name;
	const char *(*test)(struct pto_device *ptodev);
} pto_rungs[] = {
	{ "registers", pto_selftest_registers },
	{ "interrupt", pto_selftest_interrupt },
	{ "dma", pto_selftest_dma },
};

/* Brings a new card online, and logs the first thing that is wrong with it. */
int pto_selftest_at_probe(struct pto_device *ptodev)
{
	const char *cause;

	scoped_guard(mutex, &ptodev->reset_lock) {
		pto_reset_stop_locked(ptodev, false);
		cause = pto_reset_start_locked(ptodev);
	}
	if (cause)
		return dev_err_probe(ptodev->drm.dev, -EIO, "reset failed: %s\n", cause);

	for (int i = 0; i < ARRAY_SIZE(pto_rungs); i++) {
		cause = pto_rungs[i].test(ptodev);
		if (cause)
			return dev_err_probe(ptodev->drm.dev, -EIO, "%s failed: %s\n",
					     pto_rungs[i].name, cause);
	}
	return 0;
}

/* Runs every test but the reset, and writes a line for each up to the first that fails. */
void pto_selftest_run(struct pto_device *ptodev, struct seq_buf *out)
{
	guard(pto_awake)(ptodev);
	for (int i = 0; i < ARRAY_SIZE(pto_rungs); i++) {
		const char *cause = pto_rungs[i].test(ptodev);

		if (cause) {
			seq_buf_printf(out, "%s failed: %s\n", pto_rungs[i].name, cause);
			return;
		}
		seq_buf_printf(out, "%s ok\n", pto_rungs[i].name);
	}
}

static ssize_t selftest_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct seq_buf out;

	seq_buf_init(&out, buf, PAGE_SIZE);
	pto_selftest_run(dev_get_drvdata(dev), &out);
	return seq_buf_used(&out);
}
static DEVICE_ATTR_ADMIN_RO(selftest);

static struct attribute *pto_selftest_attrs[] = {
	&dev_attr_selftest.attr,
	NULL
};

static const struct attribute_group pto_selftest_group = {
	.attrs = pto_selftest_attrs,
};

const struct attribute_group *pto_selftest_groups[] = {
	&pto_selftest_group,
	NULL
};
