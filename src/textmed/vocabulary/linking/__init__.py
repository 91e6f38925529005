"""Links the codes and displays of charts to concepts."""
