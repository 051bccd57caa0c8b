"""The speed of every way into the product, beside its peers: python -m benchmarks.speed --help"""
