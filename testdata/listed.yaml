# The task types and awaitables of task.hpp, job.hpp, generated.hpp and idioms.hpp.
library:
  tasks: [Task, Job]
  awaitables: [Tick, At, Both]
