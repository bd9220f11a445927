"""Each test/cann-bench/<task>/reference.py as a user's definition, against PyTorch running the same file."""

from cann_bench_support import SAMPLES, TASKS
from definition_support import needs_torch
from test_cann_bench import SampleTest, fault_in, not_finite_variants

# Their Python loops are steered by float data, which a trace cannot know.
REFUSED = {"nms"}


@needs_torch
class References(SampleTest):
    def test_a_reference_gives_what_pytorch_does_on_infinities_and_nan_too(self):
        pairs = list(self.drawn([task for task in TASKS if task not in REFUSED], "--golden", "reference.py"))
        first_of_task = {sample.task: sample for sample, _ in reversed(pairs)}
        variants = [variant for sample in first_of_task.values() for variant in not_finite_variants(sample)]
        cases = [{**variant.case(), "op": f"{SAMPLES / variant.task / 'reference.py'}:{variant.task}"}
                 for variant in variants]
        pairs += zip(variants, self.outcomes_of(cases))
        self.assert_no_faults((sample.name, fault_in(sample, outcome)) for sample, outcome in pairs)

    def test_the_others_are_refused_at_their_own_line(self):
        for outcome in self.run_tasks(sorted(REFUSED), "--golden", "reference.py"):
            self.assertEqual(outcome.status, "unsupported", outcome.error)
            self.assertRegex(outcome.error, r"reference\.py:\d+:\d+: .* depends on the data")
