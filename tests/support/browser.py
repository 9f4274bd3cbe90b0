"""Steps in a browser that lead to another page."""


def press(page, *keys):
    """The last key leads to another page."""
    for key in keys[:-1]:
        page.keyboard.press(key)
    with page.expect_navigation():
        page.keyboard.press(keys[-1])


def click(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name).click()
