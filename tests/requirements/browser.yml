# The browser that the dashboard's tests drive.
name: drumlin-browser
channels:
  - conda-forge
  - nodefaults
dependencies:
  - firefox=157
  - geckodriver=0.37
  # Firefox loads these, and its package leaves them to the system.
  - alsa-lib
  - dbus
  - gtk3
