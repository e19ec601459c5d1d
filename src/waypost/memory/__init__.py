"""What the team knows: claims, proposals and pages."""
