"""From samples to scores, for stored models and other tools' files alike."""
