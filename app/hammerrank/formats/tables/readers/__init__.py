"""What the readers of several layouts share. Readers apply a reading, and judge nothing."""
