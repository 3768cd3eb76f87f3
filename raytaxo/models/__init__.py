"""What every trained model shares: the encoder, its adapters and storage."""
