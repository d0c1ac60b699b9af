"""Files of arrays: .npz, .npy, .mat, .h5 and IDX."""
