description: Renew a member's overdue loans at a lending library.
source: library
