"""What agents see and do, for other programs: features, ONNX files and Minari datasets."""
