"""Check digits, which tell an identifier from a number that only looks like one.

Each function takes the identifier in upper case and without separators.
"""

_DOUBLED = bytes.maketrans(b"0123456789", b"0246813579")


def luhn(number: str) -> bool:
    digits = number.encode()
    total = sum(digits[-1::-2]) + sum(digits[-2::-2].translate(_DOUBLED))
    return (total - ord("0") * len(digits)) % 10 == 0


def iban_remainder(account: str) -> int:
    """1 for a valid IBAN."""
    return int("".join([str(int(char, 36)) for char in account[4:] + account[:4]])) % 97


def spanish_id(number: str) -> bool:
    digits = number[:-1].translate(str.maketrans("XYZ", "012"))
    return "TRWAGMYFPDXBNJZSQVHLCKE"[int(digits) % 23] == number[-1]


def brazilian_id(number: str) -> bool:
    def check_digit(length: int) -> int:
        return sum(int(number[i]) * (length + 1 - i) for i in range(length)) * 10 % 11 % 10

    return number[9:] == f"{check_digit(9)}{check_digit(10)}"


def french_id(number: str) -> bool:
    return 97 - int(number[:13]) % 97 == int(number[13:])


def chinese_id(number: str) -> bool:
    total = sum(int(digit) << (17 - i) for i, digit in enumerate(number[:17]))
    return "10X98765432"[total % 11] == number[17]
