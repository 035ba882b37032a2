"""The cooperative classifier. It sees vectors and nothing else."""
