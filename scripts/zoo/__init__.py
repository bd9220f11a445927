"""Right and faulty kernels of many operators, to measure the judge by."""
