"""Working through a plan with any solver: the schedule, the runners, the lock and progress."""
