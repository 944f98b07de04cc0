"""The near field: what leaves a canister's waste, and crosses the buffer to the rock."""
