"""Hands a built-in's case the results of right and of wrong PyTorch kernels, and looks at the verdicts."""

from definition_support import DefinitionTest, library_input, results_in


class VerdictTest(DefinitionTest):
    def assert_verdicts(self, case, output_names, right, wrong):
        """`right` and `wrong` have kernels by name, which take the case's inputs as tensors."""
        kernels, cases = {**right, **wrong}, []
        plain = self.plain(case)
        for number, kernel in enumerate(kernels.values()):
            inputs = {name: library_input(value, True, False) for name, value in case["inputs"].items()}
            dtype = results_in(next(iter(inputs.values())))[0].dtype
            cases.append({**plain, "name": f"kernel{number}"})
            self.save_dump(cases[-1]["name"], [{"name": name, "dtype": dtype} for name in output_names],
                           results_in(kernel(**inputs)))
        outcomes = self.outcomes_of(cases, "--got", "eager", "--threads", "1", command="check")
        for name, outcome in zip(kernels, outcomes):
            with self.subTest(name, op=case["op"], dtype=dtype, **case["attrs"]):
                self.assertEqual(outcome.status, "ok" if name in right else "failed", outcome.error)
