"""Drawing that only reads: boards, overlays, charts and cards. Pictures use them too."""
