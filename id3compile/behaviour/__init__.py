"""Compare what two trees answer, whatever their shapes."""
