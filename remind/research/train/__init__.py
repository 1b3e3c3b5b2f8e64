"""Train a small memory model: export logged reviews, distil them, then tune with GRPO."""
