"""What the verifiers share: their own evaluator of values, written apart from the jobs' one."""
