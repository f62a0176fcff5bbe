"""Other people's networks, put together from parts: their layout, the network, its classifier."""
