"""What differs between the engines that can count rows for the learner."""
