"""A compiled loop gives up the GIL and sees other threads' edits."""
from compiling import check_like_cpython

check_like_cpython("""
    import sys, threading, time

    running = True
    class Settings: paused = False
    def spin():
        while running: pass
    def wait(settings):
        while not settings.paused: pass
    threads = [threading.Thread(target=spin), threading.Thread(target=wait, args=(Settings(),))]
    for thread in threads: thread.start()
    time.sleep(0.2)
    print(sorted(frame.f_code.co_name for frame in sys._current_frames().values()))
    running, Settings.paused = False, True
    for thread in threads: thread.join()
""", ["spin", "wait"])
