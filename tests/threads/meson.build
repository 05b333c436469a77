# Under ThreadSanitizer every program is linked with annotations.c.
wrapped = []
foreach name : [
  'async_queue_pop', 'async_queue_push', 'async_queue_timeout_pop',
  'atomic_rc_box_release_full', 'atomic_ref_count_dec',
  'cond_wait', 'cond_wait_until', 'mutex_lock', 'mutex_unlock',
  'idle_add_full', 'object_unref',
  'once_impl', 'once_init_enter', 'once_init_leave',
  'thread_pool_free', 'thread_pool_new', 'thread_pool_push',
  'task_get_task_data', 'task_new', 'task_run_in_thread', 'task_set_task_data',
]
  wrapped += '-Wl,--wrap=g_' + name
endforeach

core_deps += declare_dependency(
  link_with: static_library('thread-annotations', 'annotations.c', dependencies: core_deps),
  link_args: wrapped,
)
