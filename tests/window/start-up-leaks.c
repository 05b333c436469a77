/* GLib drops its first table of quarks on purpose when the window outgrows it, and no suppression can
 * name the place. So LeakSanitizer overlooks what libraries allocate while they are being loaded. */

void pause_leak_check (void) __asm__("__lsan_disable");
void resume_leak_check (void) __asm__("__lsan_enable");

__attribute__ ((section (".preinit_array"), used)) static void (*before_libraries) (void) = pause_leak_check;

__attribute__ ((constructor)) static void
after_libraries (void)
{
  resume_leak_check ();
}
