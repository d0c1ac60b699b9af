"""The pictures that a variational autoencoder makes from its code."""
