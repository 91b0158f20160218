# The page, driven in headless Chromium.
from browser import chromium
from selenium.webdriver import ActionChains, Keys
from traces import trace

HOSTILE = "</script><img src=x onerror=alert(1)><!--{style}"

trace("""
    def swap(a, b):
        b, a = a, b
        return a - b
    n = 256
    big = n + 1
    row = alias = [n, big, 'some_word']
    del big
    row[1] = swap(1000, 3)
    print(row)
    """, page="story.html")
trace(f"""
    text = {{{HOSTILE!r}[:30]: '<b>'}}  # {HOSTILE}
    이무기, x = 1, 2
    abcdef, x = 1, 2
    print('한글 |', 'abcd |', {HOSTILE!r}, sep='\\n')
    raise ValueError({HOSTILE!r})
    """, page="text.html", status=1)
trace("def down(n): down(n + 1)\ndown(0)", "--max-steps", "300", page="cut.html")
trace("""
    def everything(items, *rest, key=None):
        with open(__file__) as file:
            first, *others = [item * 2 for item in items[1:len(items)]]
        items[0], key = key, first + 1
        try:
            yield from sorted({first: others, (1, 2): {3}}.get(first), **{})
        finally:
            del file
    class Ring:
        def __init__(self): self.me = self
    Ring()
    match list(everything([1, 2.5, 3])):
        case [x]: print(f'{x!r:>4}')
    """, page="varied.html")


def press(*keys, shift=False):
    actions = ActionChains(browser)
    (actions.key_down(Keys.SHIFT) if shift else actions).send_keys(*keys).key_up(Keys.SHIFT).perform()


def text(selector):
    return [" ".join(found.split()) for found in browser.each(selector, "e.innerText")]


def box_of(name):
    """The text of the box at which the arrow from a name really ends."""
    return browser.execute_script("""
        const near = (point, {left, right, top, bottom}) =>
            point.x > left - 9 && point.x < right + 9 && point.y > top && point.y < bottom;
        const on = (path, at) => path.getPointAtLength(at).matrixTransform(path.getScreenCTM());
        const row = [...document.querySelectorAll(".frame .link")].find(row => row.innerText.trim() === arguments[0]);
        const path = [...document.querySelectorAll(".arrow path")].find(
            path => near(on(path, 0), row.getBoundingClientRect()));
        return [...document.querySelectorAll(".object .head")].find(
            head => near(on(path, path.getTotalLength()), head.getBoundingClientRect())).innerText.split(/\\s+/);
        """, name)


def left_edges(selector, character):
    return browser.execute_script("""
        const edges = [];
        const walker = document.createTreeWalker(document.querySelector(arguments[0]), NodeFilter.SHOW_TEXT);
        while (walker.nextNode()) {
          for (const {index} of walker.currentNode.data.matchAll(arguments[1])) {
            const range = new Range();
            range.setStart(walker.currentNode, index);
            range.setEnd(walker.currentNode, index + 1);
            edges.push(range.getBoundingClientRect().left);
          }
        }
        return edges;
        """, selector, character)


def brightness(colour):
    return sum(map(int, browser.each("body", f"getComputedStyle(e).{colour}.match(/\\d+/g)")[0][:3])) / 3


with chromium() as browser:
    browser.emulate(1280, 800)
    browser.open("story.html")
    press(*[Keys.RIGHT] * 4)
    assert text(".line.ran .line-number") == ["6"] and text(".line.next .line-number") == ["7"]
    assert box_of("n")[1:4] == ["int", "cached", "256"] and box_of("big")[1:] == ["int", "257", "2", "refs", "+1"]
    assert box_of("row") == box_of("alias") and box_of("row")[1:] == ["list", "new", "3", "items", "2", "refs"]
    assert text(".object.interned .value") == ["'some_word'"]
    page_then = text("main")
    press(Keys.RIGHT, Keys.RIGHT, Keys.LEFT, Keys.LEFT)
    assert text("main") == page_then

    # The stack machine has pushed both values, and the register machine has not moved yet.
    press(Keys.RIGHT, Keys.RIGHT)
    press(Keys.RIGHT, Keys.RIGHT, shift=True)
    assert text("#stack .value") == ["3", "1000"] and text("#registers .value") == ["1000", "3"]
    assert text("td.next") == ["STORE_FAST a", "Move t0, a", "Move a, b"]
    press(Keys.RIGHT, shift=True)
    assert text("#stack .value") == ["1000"] and text("#registers .value") == ["3", "3", "1000"]
    press(*[Keys.RIGHT] * 4)
    assert text(".object.died .value") == ["257"] and "257" in text("#story .events.died")[0]
    assert text("#output") == [""]
    press(Keys.END)
    assert text("#output") == ["[256, -997, 'some_word']"] and "The program finished." in text("#story")[0]
    press(Keys.HOME)
    assert text(".object") == [] and text("#counter")[0].startswith("1 of")

    assert brightness("backgroundColor") > 200 > 60 > brightness("color")
    browser.emulate(1280, 800, "dark")
    assert brightness("color") > 200 > 60 > brightness("backgroundColor")
    browser.find_element("id", "theme").send_keys(Keys.ENTER)
    assert brightness("backgroundColor") > 200

    browser.open("text.html", "#999")
    assert browser.each("img, b:not(.count b, td b), script", "e.tagName") == ["SCRIPT", "SCRIPT"]
    for part in ("#source", "#output", "#note"):
        assert HOSTILE in text(part)[0]
    assert repr(HOSTILE[:30]) in text(".link .name") and "'<b>'" in text(".value")
    first, second = left_edges("#source", ", x")
    assert abs(first - second) < 0.5
    first, second = left_edges("#output", "[|]")
    assert abs(first - second) < 0.5

    browser.emulate(360, 740)
    browser.open("cut.html")
    assert "limit of 300 steps" in text("#note")[0]
    browser.find_element("id", "last").click()
    browser.find_element("id", "back-step").send_keys(Keys.SPACE)
    assert text("#counter") == ["299 of 300"] and "more calls" in text("#objects")[0]
    assert browser.each("html", "e.scrollWidth <= e.clientWidth") == [True]
    assert all(browser.each("section, button", "e.getBoundingClientRect().right <= 360"))

    # At every step of a varied program, the registers in use have values and no boxes overlap.
    browser.open("varied.html")
    assert browser.execute_script("""
        const faults = [];
        for (let index = 0; index <= timeline.last; ++index) {
          show(index, timeline.isStop(index));
          const boxes = [...document.querySelectorAll(".box")].map(box => box.getBoundingClientRect());
          const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
          if (boxes.some(a => boxes.some(b => a !== b && meet(a, b)))) faults.push(`overlap at ${index}`);
          const {row} = timeline.steps[index];
          const values = row && valuesOfTemporaries(timeline.moment(index, 0));
          if (row?.held.some(temporary => values[temporary] === undefined)) faults.push(`no value at ${index}`);
        }
        return [timeline.last > 100, ...faults];
        """) == [True]
    assert browser.get_log("browser") == []
