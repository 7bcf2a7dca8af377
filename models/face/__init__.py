"""Finding faces, predicting them under any light, and matching them."""
