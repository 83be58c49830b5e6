"""The program of a worker's child process."""

from app.jobs.answering import answer_tasks
from app.jobs.computations import compute

if __name__ == "__main__":
    answer_tasks(compute)
