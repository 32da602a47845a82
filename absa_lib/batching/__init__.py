"""From a parsed split to padded tensors."""
