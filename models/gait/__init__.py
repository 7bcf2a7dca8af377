"""From silhouettes to identity: periods, spectra, the view model and the gallery."""
