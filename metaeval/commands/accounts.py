import click

from metaeval.commands.startup import start_django
from metaeval.errors import InputError


@click.group()
def account() -> None:
    """Set passwords and make API tokens."""


@account.command("password")
@click.argument("username")
@click.password_option(help="Asked for if left out.")
def set_password(username: str, password: str) -> None:
    """Set USERNAME's password. A new name gets a new administrator's account."""
    start_django()
    from django.contrib.auth.models import User
    from django.contrib.auth.password_validation import validate_password
    from django.core.exceptions import ValidationError

    known = User.objects.filter(username=username).first()
    user = known or User(username=username, is_staff=True, is_superuser=True)
    user.set_password(password)
    try:
        user.full_clean()
        validate_password(password, user)
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from error
    user.save()
    click.echo(f"{'Changed the password of' if known else 'Created'} {username}.", err=True)


@account.command()
@click.argument("username")
def token(username: str) -> None:
    """Print a new API token for USERNAME. Their old one stops working."""
    start_django()
    from django.contrib.auth.models import User

    from metaeval.accounts.access import replace_token

    user = User.objects.filter(username=username).first()
    if user is None:
        raise InputError(f"There is no account '{username}'. `account password` creates one.")
    click.echo(replace_token(user))
