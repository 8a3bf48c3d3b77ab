"""Working through a plan with any solver: the schedule, the runners and the progress bar."""
