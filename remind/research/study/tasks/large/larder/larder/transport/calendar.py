"""The days on which the vans run."""

from datetime import date, timedelta

MONDAY, SATURDAY = 0, 5


def easter(year):
    century, golden = year // 100, year % 19
    moon = (century - century // 4 - (8 * century + 13) // 25 + 19 * golden + 15) % 30
    days = moon - (moon // 28) * (1 - (29 // (moon + 1)) * ((21 - golden) // 11))
    weekday = (year + year // 4 + days + 2 - century + century // 4) % 7
    return date(year, 3, 28) + timedelta(days - weekday)


def monday_from(day):
    return day + timedelta((MONDAY - day.weekday()) % 7)


def holidays(year):
    """Return the regular bank holidays of England. One on a weekend moves to the next free day."""
    days = {
        easter(year) - timedelta(2),
        easter(year) + timedelta(1),
        monday_from(date(year, 5, 1)),
        monday_from(date(year, 5, 25)),
        monday_from(date(year, 8, 25)),
    }
    for day in (date(year, 1, 1), date(year, 12, 25), date(year, 12, 26)):
        while day.weekday() >= SATURDAY or day in days:
            day += timedelta(1)
        days.add(day)
    return days


def is_working(day):
    return day.weekday() < SATURDAY and day not in holidays(day.year)


def working_days_after(day):
    while True:
        day += timedelta(1)
        if is_working(day):
            yield day
