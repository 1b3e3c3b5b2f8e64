"""Training a small memory model: logged reviews, then distillation, then reinforcement."""
