apiVersion: v2
name: kfc
description: kfc's HTTP service
version: 0.1.1
appVersion: "0.1.1"
