"""The audit as a CI gate: a policy, and whether an audit meets it."""
