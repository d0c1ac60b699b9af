"""What is measured about a network: charts, landscapes, barriers and attributions."""
