from yolo_bev_ros.cli import main

main()
