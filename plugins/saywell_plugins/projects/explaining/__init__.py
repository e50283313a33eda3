"""Why a response was or was not used, and the stored record of each reply. No model is called."""
