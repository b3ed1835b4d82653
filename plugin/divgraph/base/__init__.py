"""What every layer uses: options, batches, progress and compilation. It knows no graph."""
