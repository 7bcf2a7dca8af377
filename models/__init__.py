"""The mathematics: arrays in, arrays out. Nothing here knows a socket, a clock or a site."""
