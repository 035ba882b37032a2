"""The Thunderbird companion: its profile settings and rules, and the add-on's host."""
