"""Private. Independent checks of a result. Nothing here imports the engine or a job."""
