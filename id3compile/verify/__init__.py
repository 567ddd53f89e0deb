"""Run generated code on witness rows and compare it with the interpreter."""
