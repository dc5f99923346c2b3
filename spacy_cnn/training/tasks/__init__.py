"""What distillation does differently for aspects, classes, tags and rankings."""
